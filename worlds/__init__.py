"""What an agent acts in. Knows nothing of XCS or of terminals."""
