"""What holds of every job once the controllers have settled, whatever was done to it."""
