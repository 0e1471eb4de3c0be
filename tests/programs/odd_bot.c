/* odd_bot HABIT [EVERY] plays its first playable card, and shows HABIT in each round that EVERY divides. */
#define _GNU_SOURCE
#include <ctype.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static long number(const char *line, const char *key) {
    return atol(strstr(line, key) + strlen(key));
}

/* Every process that it has, or that it starts, leaves its pid as the name of a file. */
static void sign(const char *text) {
    char name[32];
    snprintf(name, sizeof name, "pid-%d", getpid());
    FILE *file = fopen(name, "a");
    fputs(text, file);
    fclose(file);
}

int main(int argc, char **argv) {
    char *line = NULL, card[32];
    size_t size = 0;
    long every = argc > 2 ? atol(argv[2]) : 1;
    for (int lines = 0; getline(&line, &size, stdin) > 0; lines++) {
        const char *habit = number(line, "\"round\":") % every == 0 ? argv[1] : "";
#define IS(name) (strcmp(habit, name) == 0)
        if (sscanf(strstr(line, "\"playable\":["), "\"playable\":[\"%31[^\"]", card) != 1)
            strcpy(card, "pass");
        if (IS("spy"))
            sign(line);
        if (IS("crash"))
            fputs("first\nlast words\n", stderr), raise(SIGSEGV);
        if (IS("forger"))
            strcpy(card, strstr(line, "\"red-joker\"") ? "nonsense" : "red-joker");
        if (IS("garbled"))
            strcpy(card, "\xff\033[2Jwhat?");
        if (IS("chatty"))
            puts("thinking");
        while (IS("endless"))
            fputs("la", stdout);
        for (int n = 0; IS("loud") && n < 200; n++)
            fprintf(stderr, "%1000d\n", n);
        if (IS("parent") || IS("daemon")) {
            if (fork() == 0 && IS("daemon"))
                setsid();
            signal(SIGHUP, SIG_IGN), signal(SIGTERM, SIG_IGN), sign("");
        }
        while (IS("parent") || IS("daemon") || (IS("hang") && lines > 0))
            pause();
        for (char *c = card; IS("sloppy") && *c; c++)
            *c = (char)toupper(*c);
        printf(IS("sloppy") ? "\r\n  %s \t\r\n" : "%s\n", card);
        if (!IS("unflushed"))
            fflush(stdout);
    }
    return 0;
}
