long grid_snap(long value); // new in version 2

extern "C" long run()
{
    return grid_snap(45);
}
