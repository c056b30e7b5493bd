"""What is deployed: the characteristics and their rules, the scale, the scorer and the file format."""
