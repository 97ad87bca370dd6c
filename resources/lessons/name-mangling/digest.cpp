long checksum(const char* text); // copied from the C header

extern "C" long run()
{
    return checksum("*");
}
