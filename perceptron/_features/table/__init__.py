"""Data frames to rows: columns, their fields, and the terms of a scorecard over them."""
