#include <string>

long length(const std::string& text)
{
    return text.size();
}
