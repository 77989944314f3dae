"""What a person sees: the commands, the renderers and the explorer."""
