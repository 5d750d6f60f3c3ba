"""The random feature method: features, regression and differential equations (§2)."""
