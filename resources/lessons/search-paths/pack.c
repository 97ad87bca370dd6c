long unpack(void)
{
    return 42;
}
