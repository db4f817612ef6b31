"""`python -m training.text`"""

from seer_core.cli import command_line, run
from training.options import (
    DEFAULT_CACHE,
    Cache,
    Changes,
    DataFolder,
    Favoured,
    LeftOut,
    MetricsFile,
    Preset,
    Sources,
    TextEpochs,
    Written,
)
from training.presets import configure

app = command_line()


@app.command()
def tune(
    data: DataFolder,
    preset: Preset = "compact",
    source: Sources = None,
    leave_out: LeftOut = None,
    favour: Favoured = None,
    written: Written = True,
    change: Changes = None,
    text_epochs: TextEpochs = 3,
    seed: int = 0,
    cache: Cache = DEFAULT_CACHE,
) -> None:
    """Run the text stage alone. `python -m training` then finds its result in the cache."""
    from seer_core.encoders.text import TextEncoder
    from seer_core.runtime.device import best_device
    from training.tables import Mix
    from training.text.stored import file_for, material_of, tuned_path
    from training.text.tuning import Tuning

    config, settings = configure(preset, change or []), Tuning(text_epochs, seed=seed)
    mix = Mix(source or (), leave_out or (), favour or (), written)
    material, own = material_of(mix, mix.posts(data), mix.claims(data)), config.encoders
    encoder = TextEncoder(own.text, own.max_tokens, own.tuned_layers).to(best_device())
    tuned_path(cache, config, encoder, material, settings)
    print(f"The text stage is in {file_for(cache, config, material, settings)}.")


@app.command()
def compare(
    data: DataFolder,
    leave_out: LeftOut = None,
    output: MetricsFile = None,
    cache: Cache = DEFAULT_CACHE,
) -> None:
    """Compare frozen encoders on validation posts, with each source left out in turn."""
    from training.results import publish
    from training.tables import Mix
    from training.text import choices
    from training.text.stored import material_of

    mix = Mix(left_out=leave_out or ())
    posts = material_of(mix, mix.posts(data), []).posts
    publish({"text_choices": choices.compare(posts, cache)}, None, output)


if __name__ == "__main__":
    run(app)
