def count_pairs(items: list[int], target: int) -> int:
    count = 0
    for i in range(len(items)):
        for j in range(len(items)):
            if i < j and items[i] + items[j] == target:
                count += 1
    return count
