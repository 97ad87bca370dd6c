#include "registry.h"

int main()
{
    return call("ops::mul", 6, 7) == 42 ? 0 : 2;
}
