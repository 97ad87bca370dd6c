extern "C" long checksum(const char* text);

extern "C" long run()
{
    return checksum("*");
}
