"""The faults that a call is given before any rule is tried: by its headers, and by chance."""

from ..core.fault import Fault
from ..core.overrides import Overrides
from ..engine.conditions import Chaos
from ..engine.faults import disconnect, malformed_frame
from ..engine.faults.model import ModelFault
from ..engine.faults.request import ForcedStatus, RequestFault
from ..wire.faults import WireFault
from .call import Call
from .inputs import CallInput

_DROP, _MALFORMED, _DISCONNECT = ForcedStatus(500), malformed_frame(), disconnect()


def injected_faults(chaos: Chaos, call: Call, given: CallInput, is_a_scenario: bool) -> list[Fault]:
    """If one of them strikes in place of the reply, it is the only one."""
    overrides = given.overrides
    faults = [overrides.fault] if overrides.fault else []
    if is_a_scenario:  # it gets only the fault that is asked for by name
        return faults
    by_chance = _roll(chaos, call, given)
    if by_chance and _can_strike(by_chance, given):
        faults.append(by_chance)
    if forced := forced_status(overrides):
        faults.append(forced)
    striking = next((fault for fault in faults if isinstance(fault, RequestFault)), None)
    return [striking] if striking else faults


def forced_status(overrides: Overrides) -> ForcedStatus | None:
    status = overrides.status
    return ForcedStatus(status) if status and status >= 400 else None


def _can_strike(fault: Fault, given: CallInput) -> bool:
    """Chaos is for all of a server's traffic, so it passes over what a fault is not made for."""
    if isinstance(fault, WireFault):
        return fault.suits(given.on_a_socket)
    return given.generates or not isinstance(fault, ModelFault)


def _roll(chaos: Chaos, call: Call, given: CallInput) -> Fault | None:
    """The chances lie side by side from 0 to 100, and one roll falls on at most one of them."""
    overrides = given.overrides
    chances = [
        (_DROP, overrides.drop_pct, chaos.drop_pct),
        (_MALFORMED, overrides.malformed_pct, chaos.malformed_pct),
        (_DISCONNECT, overrides.disconnect_pct, chaos.disconnect_pct),
        *((fault, None, chance) for fault, chance in chaos.chances),
    ]
    roll = call.chance(b"chance") * 100
    for fault, overridden, usual in chances:
        roll -= usual if overridden is None else overridden
        if roll < 0:
            return fault
    return None
