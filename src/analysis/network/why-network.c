/* Look-ups in a network. why-draft.c makes one. */
#include "why-network.h"

#include "why-sort.h"

WhyMomentId why_network_moment_before(const WhyNetwork *network, WhyStrandTime place)
{
    const WhyStrand *strand = &network->strands.at[place.strand];
    return WHY_BISECT(i, strand->first_moment + 1, strand->end_moment,
                      network->moments.at[i].recorded > place.time) -
           1;
}

WhyMomentId why_network_moment_after(const WhyNetwork *network, WhyStrandTime place)
{
    const WhyStrand *strand = &network->strands.at[place.strand];
    return WHY_BISECT(i, strand->first_moment, strand->end_moment - 1,
                      network->moments.at[i].recorded >= place.time);
}

uint32_t why_network_stint_at(const WhyNetwork *network, WhyStrandTime place)
{
    const WhyStrand *strand = &network->strands.at[place.strand];
    return WHY_BISECT(i, strand->first_stint, strand->end_stint,
                      network->stints.at[i].end > place.time);
}

const WhyStrand *why_network_strand_of(const WhyNetwork *network, WhyMomentId moment)
{
    return &network->strands.at[WHY_BISECT(i, 0, (uint32_t)network->strands.len - 1,
                                           network->strands.at[i].end_moment > moment)];
}

WhyPoolId why_network_busiest_pool(const WhyNetwork *network)
{
    WhyPoolId busiest = WHY_NONE;
    for (WhyPoolId pool = 0; pool < network->pools.len; pool++)
        if (busiest == WHY_NONE || network->pools.at[pool].busy > network->pools.at[busiest].busy)
            busiest = pool;
    return busiest;
}
