"""The command line. Commands only pass options on, and import what they need when they run."""
