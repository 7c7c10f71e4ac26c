"""The planner.

`backup` holds the equation and `choice` the softmax. The beliefs that they work on come from
`lattice` (bandits) or from `graph` and `table` (every other world). `bandits` and `worlds`
decide how to plan for many episodes at once.
"""
