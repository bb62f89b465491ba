"""Which row of a source each row of its translation holds, told with no model."""
