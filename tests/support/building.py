"""A managing site and its doors in one process. The test carries the letters, or does not."""

from support.sites import ADMIN, FakeClock, edit_settings, make_site
from veingate.site.sharing import pairing
from veingate.site.sharing.cards import own_card
from veingate.site.sharing.follower import Follower
from veingate.site.sharing.letters import Ask, Notice
from veingate.site.sharing.manager import Manager


def named_site(folder, clock=None):
    site = make_site(folder, clock=clock)
    edit_settings(site, 'name = "door"', f'name = "{folder.name}"')
    return site


def pair(manager, door):
    pairing.add_door(manager, own_card(door), by=ADMIN)
    pairing.follow(door, own_card(manager), by=ADMIN)
    return door


class Building:
    def __init__(self, folder):
        self.folder, self.clock, self.elapsed = folder, FakeClock(), 0.0
        self.front = named_site(folder / "front", self.clock)
        self.waiting, self.history, self.offline, self.followers = [], [], set(), {}
        self.restart_manager()

    def add_door(self, name):
        door = pair(self.front, named_site(self.folder / name, self.clock))
        self.restart(door)
        return door

    def restart_manager(self):
        self.manager = Manager(self.front, self._post)

    def restart(self, door):
        self.followers[door.id] = Follower(door, self._post, lambda job: job())

    def step(self, seconds=0.0):
        self.elapsed += seconds
        self.clock.at += seconds
        self.manager.step()
        for follower in self.followers.values():
            follower.step(self.elapsed)

    def deliver(self, letter):
        door_id, kind, sealed = letter
        if kind is Ask:
            self.manager.hear(door_id, sealed)
        elif kind is Notice:
            self.followers[door_id].hear_notice(sealed, self.elapsed)
        else:
            self.followers[door_id].hear_reply(sealed, self.elapsed)

    def take_letters(self):
        letters, self.waiting = self.waiting, []
        return letters

    def settle(self, after=31):
        """Carry letters until there are none. Those of an offline door are lost."""
        self.step(after)
        for _ in range(200):
            if not self.waiting:
                return
            for letter in self.take_letters():
                if letter[0] not in self.offline:
                    self.deliver(letter)
            self.step()
        raise AssertionError("the sites never stop talking")

    def _post(self, *letter):
        self.waiting.append(letter)
        self.history.append(letter)


def contents(site):
    """All that decides who enters, in a form that is equal at two sites if the copy is whole."""
    store = site.store
    return store.groups.all(), [
        (
            person,
            store.codes.hashes_of(person.id),
            sorted(store.hands.templates(hand) for hand in store.hands.of(person.id)),
        )
        for person in store.people.search()
    ]
