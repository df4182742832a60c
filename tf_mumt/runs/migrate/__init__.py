"""All that is known of older formats. It is applied in memory as a thing is opened, and rewrites nothing."""
