"""Short conversations."""


def dialogue(text):
    return ("\n" + text).replace("\nU: ", "\nUser: ").replace("\nA: ", "\nAssistant: ").strip()
