#!/usr/bin/env python3
"""A Duo bot that saves its wild cards: croupier duo-tournament 'mine=python3 bot.py' eager"""
import json
import sys

for line in sys.stdin:
    view = json.loads(line)
    colours = [card.split("-")[0] for card in view["hand"]]
    tame = [card for card in view["playable"] if not card.endswith(("joker", "block"))]
    cards = tame or view["playable"]
    answer = cards[view["dice"] % len(cards)] if cards else "pass"
    if answer.endswith("change"):
        answer += " " + max(colours, key=colours.count)
    print(answer, flush=True)
