"""The editor: a page on this machine that turns an analyst's edits into settings, and refits the card."""
