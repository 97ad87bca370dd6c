#include <string>

long length(const std::string& text);

extern "C" long run()
{
    return length(std::string(42, 'x'));
}
