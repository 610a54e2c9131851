"""One reader for every file and data frame that rocwise is given."""
