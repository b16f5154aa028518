"""The entities that Home Assistant makes for a door."""

import json
from importlib.metadata import version

from veingate.mqtt.topics import Topics
from veingate.site.site import Site

EVENT_TYPES = (
    *("granted", "denied", "hint", "unlocked", "locked", "open_house"),
    *("exit_pressed", "door_opened", "door_closed"),
    *("enrolment_requested", "enrolment_started", "enrolled"),
    *("alarm", "fault", "warning", "recovered", "started", "ready", "ran"),
)


def announcements(site: Site, prefix: str) -> dict[str, str]:
    """Payloads by topic."""
    topics = Topics(site.id)

    def flag(name: str, device_class: str, field: str, on: bool = True) -> dict[str, object]:
        # "None" is Home Assistant's word for an unknown state.
        words = f"'None' if value_json.{field} is none else 'ON' if value_json.{field} == {on}"
        template = f"{{{{ {words} else 'OFF' }}}}"
        return {"name": name, "device_class": device_class, "value_template": template}

    # Not a `lock` entity, whose commands would come without a signature.
    entities: dict[tuple[str, str], dict[str, object]] = {
        ("binary_sensor", "lock"): flag("Lock", "lock", "locked", on=False),
        ("binary_sensor", "door"): flag("Door", "door", "door_open"),
        ("binary_sensor", "alarm"): flag("Alarm", "safety", "alarm"),
        ("binary_sensor", "health"): flag("Health", "problem", "healthy", on=False)
        | {"json_attributes_topic": topics.state, "entity_category": "diagnostic"},
        ("sensor", "mode"): {"name": "Mode", "value_template": "{{ value_json.mode }}"},
        ("event", "event"): {
            "name": "Event",
            "state_topic": topics.event,
            "event_types": EVENT_TYPES,
        },
    }
    node = f"veingate_{site.id}"
    common = {
        "state_topic": topics.state,
        "availability_topic": topics.availability,
        "device": {
            "identifiers": [node],
            "name": site.settings.name,
            "manufacturer": "veingate",
            "model": f"{site.modality} door",
            "sw_version": version("veingate"),
        },
    }
    return {
        f"{prefix}/{component}/{node}/{name}/config": (
            json.dumps(common | entity | {"unique_id": f"{node}_{name}"})
        )
        for (component, name), entity in entities.items()
    }
