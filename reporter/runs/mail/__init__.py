"""--email: what is owed to whom, the message, and the server that takes it."""
