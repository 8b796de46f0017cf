"""What the commands do: each joins the pure core to files and git, through the one write path."""
