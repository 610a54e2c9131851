"""AUCs for many classes, as means over splits of the classes into two sides."""
