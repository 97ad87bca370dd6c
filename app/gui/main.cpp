#include "app/gui/launch/launch.h"

#include <QCoreApplication>

int main(int argc, char** argv)
{
    QCoreApplication::setApplicationName("ldscope");
    QCoreApplication::setApplicationVersion(LDSCOPE_VERSION);
    return ldscope::gui::launch(argc, argv);
}
