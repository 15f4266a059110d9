def answer() -> float:
    return 0
