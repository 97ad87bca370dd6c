long scale(void)
{
    return 2;
}
