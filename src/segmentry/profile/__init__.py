"""What the segments are like."""
