/* Runs a command whose standard output is a terminal that has hung up. */
#define _XOPEN_SOURCE 600
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv) {
    int master = posix_openpt(O_RDWR | O_NOCTTY);
    if (argc < 2 || master < 0 || grantpt(master) || unlockpt(master)) return 99;
    int terminal = open(ptsname(master), O_WRONLY | O_NOCTTY);
    if (terminal < 0 || dup2(terminal, STDOUT_FILENO) < 0 || close(master)) return 99;
    execv(argv[1], argv + 1);
    return 99;
}
