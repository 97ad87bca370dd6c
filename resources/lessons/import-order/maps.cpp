long grid_size();

extern "C" long run()
{
    return grid_size();
}
