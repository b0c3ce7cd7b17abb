"""DOT and Mermaid, read once for those who draw a diagram and those who describe one."""
