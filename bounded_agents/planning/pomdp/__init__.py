"""The engine for every `World`, where beliefs are the nodes of a graph. An MDP's are states."""
