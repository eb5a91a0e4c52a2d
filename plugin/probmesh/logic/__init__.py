"""What a strategy means: a Boolean formula over terms and text, simplified."""
