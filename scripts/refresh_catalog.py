"""Refreshes the catalog from Azure's SKU and Retail Prices replies.

    az vm list-skus --all --resource-type virtualMachines -o json > skus.json
    python -m scripts.refresh_catalog skus.json

GPU facts are never taken from the SKU list, whose GPU count is unreliable; new GPU sizes are listed for you to add.
No row is removed, since a stack may name it.
"""

import argparse
import csv
import json
import re
from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path
from typing import Any
from urllib.parse import quote
from urllib.request import urlopen

from gpupools import catalog

Reply = dict[str, Any]

_PRICES = "https://prices.azure.com/api/retail/prices?api-version=2023-01-01-preview&$filter="
_FILTER = "serviceName eq 'Virtual Machines' and armRegionName eq '{}' and priceType eq 'Consumption'"


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("skus", type=Path, help="the output of `az vm list-skus`")
    parser.add_argument("--region", default=catalog.about()["price_region"], help="whose prices to take")
    parser.add_argument("--prices-url", help="in place of Azure's Retail Prices API")
    parser.add_argument("--data", type=Path, default=catalog.DATA, help="the catalog's folder")
    options = parser.parse_args(arguments)
    try:
        facts = size_facts(json.loads(options.skus.read_bytes()))
        prices = linux_prices(_pages(options.prices_url or _PRICES + quote(_FILTER.format(options.region))))
    except (OSError, ValueError, KeyError, TypeError) as failure:
        parser.exit(1, f"Nothing was changed: a reply could not be read ({failure!r}).\n")
    if not (facts and prices):
        parser.exit(1, f"Nothing was changed: found {len(facts)} sizes and {len(prices)} prices. Check the region.\n")
    for name in refresh(options.data, facts, prices, options.region):
        print(f"Add by hand to gpu-sizes.csv: {name}")


def size_facts(reply: list[Reply] | Reply) -> dict[str, dict[str, str]]:
    facts: dict[str, dict[str, str]] = {}
    for sku in reply["value"] if isinstance(reply, dict) else reply:
        if sku.get("resourceType") != "virtualMachines":
            continue
        has = {each["name"]: each["value"] for each in sku.get("capabilities") or []}
        key = catalog.size_key(sku["name"])
        anywhere = has.get("LowPriorityCapable") == "True" or facts.get(key, {}).get("spot") == "yes"
        found = {
            "size": sku["name"],
            "quota_family": sku.get("family"),
            "vcpus": has.get("vCPUs"),
            "memory_gib": has.get("MemoryGB"),
            "arch": {"x64": "amd64", "Arm64": "arm64"}.get(has.get("CpuArchitectureType", "")),
            "ephemeral_os_max_gib": _ephemeral_gib(has),
            "hyperv_generations": has.get("HyperVGenerations"),
            "spot": "yes" if anywhere else "no",
        }
        facts[key] = {column: value for column, value in found.items() if value}
    return facts


def _ephemeral_gib(has: dict[str, str]) -> str | None:
    if has.get("EphemeralOSDiskSupported") != "True":
        return "0" if has.get("EphemeralOSDiskSupported") else None
    disks = {
        "ResourceDisk": int(has.get("MaxResourceVolumeMB", 0)) // 1024,  # really MiB
        "CacheDisk": int(has.get("CachedDiskBytes", 0)) // 2**30,
        "NvmeDisk": int(has.get("NvmeDiskSizeInMiB", 0)) // 1024,
    }
    places = has.get("SupportedEphemeralOSDiskPlacements", "ResourceDisk,CacheDisk").split(",")
    largest = max(disks.get(place.strip(), 0) for place in places)
    return str(min(largest, 2040)) if largest else None


def linux_prices(items: Iterable[Reply]) -> dict[str, float]:
    prices: dict[str, float] = {}
    today = date.today().isoformat()
    for item in items:
        other_product = re.search(r"Windows|Cloud ?Services| Win$", item["productName"])
        is_spot = item["meterName"].endswith(("Spot", "Low Priority"))
        is_current = item.get("effectiveStartDate", "")[:10] <= today <= (item.get("effectiveEndDate") or "9")[:10]
        if item["type"] == "Consumption" and item["retailPrice"] > 0 and is_current and not (other_product or is_spot):
            key = catalog.size_key(item["armSkuName"].strip())
            prices[key] = min(item["retailPrice"], prices.get(key, float("inf")))
    return prices


def _pages(url: str | None) -> Iterator[Reply]:
    while url:
        with urlopen(url, timeout=60) as response:
            page = json.load(response)
        yield from page["Items"]
        url = page.get("NextPageLink")


def refresh(data: Path, facts: dict[str, dict[str, str]], prices: dict[str, float], region: str) -> list[str]:
    """Returns the accelerator sizes that the catalog lacks."""
    tables = {name: _read(data / name) for name in ("gpu-sizes.csv", "cpu-sizes.csv")}
    new = [key for key in facts if not any(key in rows for _, rows in tables.values())]
    tables["cpu-sizes.csv"][1].update({key: {"size": facts[key]["size"]} for key in new if not key.startswith("n")})
    for name, (columns, rows) in tables.items():
        with (data / name).open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, columns, extrasaction="ignore", lineterminator="\n")
            writer.writeheader()
            # The name keeps its spelling: the provider would replace a pool whose vmSize changed case.
            kept = {key: {"size": row["size"], "usd_per_hour_linux": prices.get(key, "")} for key, row in rows.items()}
            writer.writerows({**row, **facts.get(key, {}), **kept[key]} for key, row in rows.items())
    about = (data / "about.toml").read_text(encoding="utf-8")
    for key, value in {"sizes_date": date.today(), "price_date": date.today(), "price_region": f'"{region}"'}.items():
        about = re.sub(rf"(?m)^{key} = .*", f"{key} = {value}", about)
    (data / "about.toml").write_text(about, encoding="utf-8")
    return [facts[key]["size"] for key in new if key.startswith("n")]


def _read(path: Path) -> tuple[list[str], dict[str, dict[str, str]]]:
    reader = csv.DictReader(path.read_text(encoding="utf-8").splitlines())
    return list(reader.fieldnames or []), {catalog.size_key(row["size"]): row for row in reader}


if __name__ == "__main__":
    main()
