long unpack(void); // in libpack

long decode(void)
{
    return unpack();
}
