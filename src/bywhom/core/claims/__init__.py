"""The life cycle of claims: proposing, checking, recording, changing and comparing them."""
