"""Base-128 integers, as tables, bundles and protocol buffers store them."""


def encode_varint(number: int) -> bytes:
    """Return the bytes of a non-negative integer."""
    encoded = bytearray()
    while number > 0x7F:
        encoded.append(number & 0x7F | 0x80)
        number >>= 7
    encoded.append(number)
    return bytes(encoded)


def decode_varints(data: bytes, position: int, count: int) -> tuple[list[int], int]:
    """Return `count` integers from `position` on, and where they end. Bad bytes raise ValueError."""
    numbers: list[int] = []
    number = shift = 0
    while len(numbers) < count:
        if position >= len(data) or shift > 63:
            raise ValueError("a stored integer is cut short or too long")
        byte = data[position]
        position += 1
        number |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            numbers.append(number)
            number = shift = 0
    return numbers, position
