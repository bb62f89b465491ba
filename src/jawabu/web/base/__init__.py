"""What every page shares: its frame, its stylesheet, and the guards on a request."""
