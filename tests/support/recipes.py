"""Writes read recipes and runs them."""


def step(tool, name="it", **parameters):
    return {"id": name, "tool": tool, "parameters": parameters}


def ref(name, *path):
    return {"$ref": {"step": name, "path": list(path)}}


async def runs(agent, *steps, **arguments):
    return await agent.gets("read_recipe", steps=list(steps), **arguments)


async def finds(agent, *steps, **arguments):
    result = await runs(agent, *steps, **arguments)
    assert result["status"] == "completed", result
    return result["selected"][-1]["value"]


async def fails(agent, *steps):
    result = await runs(agent, *steps)
    assert result["status"] == "error", result
    return result["calls"][-1]["error"]["code"]
