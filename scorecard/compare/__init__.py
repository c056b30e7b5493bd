"""The card against challenger models. This needs scikit-learn."""
