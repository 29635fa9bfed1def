"""What the notebooks show. A stage with more to show than every stage has gets a module of its own name."""
