/* A Duo bot that plays any card that fits:
 *   cc -O2 bot.c -o bot && croupier duo-tournament ./bot eager */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The line has no spaces, and its keys that a bot needs occur once. */
static char *value(char *line, const char *key) {
    return strstr(line, key) + strlen(key);
}

int main(void) {
    static const char *colours[] = {"blue", "red", "green", "yellow"};
    char *line = NULL, *cards[112];
    size_t size = 0;
    while (getline(&line, &size, stdin) > 0) {
        unsigned long dice = strtoul(value(line, "\"dice\":"), NULL, 10), count = 0;
        char *playable = value(line, "\"playable\":[");
        *strchr(playable, ']') = '\0';
        for (char *card = strtok(playable, "\","); card; card = strtok(NULL, "\","))
            cards[count++] = card;
        /* The colour counts only if the card is a change. */
        if (count > 0)
            printf("%s %s\n", cards[dice / 4 % count], colours[dice % 4]);
        else
            puts("pass");
        fflush(stdout);
    }
    free(line);
    return 0;
}
