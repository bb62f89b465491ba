"""What each kind of model learns, and how it is scored and saved."""
