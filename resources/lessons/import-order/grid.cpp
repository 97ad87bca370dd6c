long grid_size()
{
    return 42;
}

#if VERSION >= 2
long grid_snap(long value)
{
    return value - value % 6;
}
#endif
