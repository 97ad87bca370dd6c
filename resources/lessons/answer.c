long run(void)
{
    return 42;
}
