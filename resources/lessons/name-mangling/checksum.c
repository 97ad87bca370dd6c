long checksum(const char* text)
{
    return *text ? *text + checksum(text + 1) : 0;
}
