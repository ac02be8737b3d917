"""The demo's config and tables: made-up municipal inquiries, put together from model-written phrases."""

import random
from datetime import datetime, timedelta
from pathlib import Path

import pandas as pd

from kalbur.errors import InputError, cannot_write

CONFIG = """\
# The demo's config. Point it at your own tables; docs/configuration.md has every key.
warehouse = "warehouse"

[tasks.inquiries]
source = "examples/data/inquiries.parquet"  # Delta, a catalog table, Parquet, CSV, JSON Lines or xlsx
id = "id"
text = "text"
keep = ["district", "created_at"]

[tasks.inquiries.training]
source = "examples/data/labelled.csv"
label = "department"
models = ["linear"]  # add "transformer" to fine-tune Turkish BERT as well
"""

PROBLEMS = {
    "su": [
        "sular kesik",
        "musluktan çamurlu su akıyor",
        "ana boru patladı, yol su içinde",
        "su sayacı yanlış okunmuş, fatura çok yüksek",
        "rögar taştı, kanalizasyon kokuyor",
        "suyun basıncı üst katlara yetmiyor",
    ],
    "ulaşım": [
        "otobüs durağa uğramadan geçiyor",
        "sabah seferleri hep gecikiyor",
        "şoför yolculara kaba davranıyor",
        "ulaşım kartım otobüste okunmuyor",
        "durakta bir saat minibüs bekliyoruz",
        "tramvay çok kalabalık, ek sefer gerekli",
    ],
    "temizlik": [
        "çöpler alınmıyor",
        "konteyner doldu taştı",
        "kaldırımlar hiç süpürülmüyor",
        "boş arsaya moloz ve çöp dökülüyor",
        "pazar yerinde atıklar bırakılmış",
        "geri dönüşüm kutusu boşaltılmıyor",
    ],
    "park": [
        "parktaki salıncak kırık",
        "ağaçlar budanmadı, dallar sarkıyor",
        "çimler sulanmadığı için kurudu",
        "oyun alanındaki kaydırak paslanmış",
        "parktaki banklar sökülmüş",
        "yürüyüş yolunu otlar kapladı",
    ],
}
OPENINGS = ["", "", "Merhaba,", "İyi günler,", "Sayın yetkili,", "Üçüncü kez yazıyorum:", "Kolay gelsin,"]
PLACES = ["sokağımızda", "mahallemizde", "okulun yanında", "çarşıda", "sitemizin önünde", "sahil tarafında", ""]
TIMES = ["", "üç gündür", "dünden beri", "haftalardır", "yine", "bayramdan beri"]
JOINS = [", ayrıca ", " ve ", "; üstelik ", ", bir de "]
CLOSINGS = ["", "", "Gereğini rica ederim.", "Lütfen ilgilenin!", "Teşekkürler.", "Telefonum 0555 000 00 00."]
DISTRICTS = ["Merkez", "Çamlık", "Yeşilova", "Işıktepe"]


def inquiries(count: int, seed: int) -> pd.DataFrame:
    draw, rows = random.Random(seed), []
    for number in range(1, count + 1):
        department = draw.choice(list(PROBLEMS))
        parts = [draw.choice(choices) for choices in (OPENINGS, PLACES, TIMES)]
        parts.append(draw.choice(JOINS).join(draw.sample(PROBLEMS[department], 2)))
        text = f"{' '.join(filter(None, parts))}. {draw.choice(CLOSINGS)}".strip()
        created_at = datetime(2026, 12, 1) + timedelta(minutes=37 * number)
        rows.append((number, text, draw.choice(DISTRICTS), created_at, department))
    return pd.DataFrame(rows, columns=["id", "text", "district", "created_at", "department"])


def write_demo(folder: Path) -> Path:
    """Put the demo into a folder, and return its config. A config of the user's own is neither replaced nor run."""
    config, data = folder / "kalbur.toml", folder / "examples" / "data"
    new = inquiries(1000, seed=2).drop(columns="department")
    new.loc[::100, "text"] = ""  # as real tables do, it has a few empty rows and a few that were loaded twice
    try:
        if config.exists() and config.read_bytes().splitlines() != CONFIG.encode().splitlines():
            raise InputError(f"{config} is not the demo's config. Give the demo a new folder: `kalbur demo FOLDER`.")
        data.mkdir(parents=True, exist_ok=True)
        config.write_text(CONFIG, encoding="utf-8")
        inquiries(600, seed=1)[["id", "text", "department"]].to_csv(data / "labelled.csv", index=False)
        pd.concat([new, new.tail(5)]).to_parquet(data / "inquiries.parquet", index=False, coerce_timestamps="us")
    except OSError as error:
        raise cannot_write(folder, error, "the folder's name") from error
    return config
