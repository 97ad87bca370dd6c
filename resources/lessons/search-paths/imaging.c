long decode(void); // in libcodec

long run(void)
{
    return decode();
}
