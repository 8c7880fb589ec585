"""The five panes, the two bars, and what they share."""
