"""The usual jobs on more rows than memory holds.

The parts are reduced to a small stand-in sample, in which a row stands for all those that the cuts
and classes in use treat alike. What depends on more than that is gathered beside it: abridged
tallies, means, and the moments of the rows' influence. The jobs then run on it unchanged.
"""
