long corners(void)
{
    return 4;
}
